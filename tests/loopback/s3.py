"""An S3 server on loopback."""

from contextlib import contextmanager

import pytest


@contextmanager
def s3_store():
    """A file system with the empty bucket `scans`, to which `s3://` addresses lead meanwhile."""
    fsspec = pytest.importorskip("fsspec")
    pytest.importorskip("s3fs")
    moto = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*moto.get_host_and_port()))
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        s3 = fsspec.filesystem("s3", skip_instance_cache=True)
        s3.mkdir("scans")
        try:
            yield s3
        finally:
            s3.rm("scans", recursive=True)  # All of moto's servers in a process share their buckets.
            type(s3).clear_instance_cache()
            moto.stop()
