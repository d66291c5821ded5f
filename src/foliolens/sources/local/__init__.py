"""Files and folders on disk, in archives and in object stores, and the walk over them."""
