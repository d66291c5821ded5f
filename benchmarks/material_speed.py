"""CPU time and peak memory of the default material method on a 39 MP plate, beside decoding its JPEG."""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import foliolens
from benchmarks.shared import cpu_seconds
from datasets import DATA

PLATE = (7216, 5412)
"""The size of the Israel Antiquities Authority's frames."""
_SENSOR_NOISE = 2.0  # Grey levels; without any, the enlarged frame would decode unrealistically fast.
_ONE_PAGE = (
    "import sys, time, foliolens; foliolens.identify_material(sys.argv[1]); "
    "peak = [line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1]; "
    "print(f'  from a cold start: {time.process_time():.2f} CPU-s, {int(peak) / 1024:.0f} MB')"
)


def write_plate(path: Path) -> None:
    """A real frame of the Scrolls, enlarged back to the camera's size."""
    frame = cv2.imread(str(next((DATA / "material" / "parchment").glob("DSS_P106_Fg002*"))))
    plate = cv2.resize(frame, PLATE, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).standard_normal((PLATE[1], PLATE[0], 1), np.float32) * _SENSOR_NOISE
    cv2.imwrite(str(path), np.clip(plate + noise, 0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 90))


def report(name: str, file: Path) -> None:
    labels = [finding.label for finding in foliolens.identify_material(file).findings]
    decoding = cpu_seconds(lambda: Image.open(file).load())
    analysis = cpu_seconds(lambda: foliolens.identify_material(file))
    print(f"{name} {labels}: {analysis:.2f} CPU-s, {analysis / decoding:.1f} x decoding", flush=True)
    subprocess.run([sys.executable, "-c", _ONE_PAGE, file], check=True)


def main() -> None:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        write_plate(plate := Path(folder, "plate.jpg"))
        report("39 MP plate", plate)
    report("1 MP crop", next((DATA / "material" / "paper").glob("Jain_0001*")))


if __name__ == "__main__":
    main()
