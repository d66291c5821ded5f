"""Files and folders on disk, in archives and in object stores."""
