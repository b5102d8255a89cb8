"""Fetch the files of a dataset that are not on disk yet."""

import http.client
import os
import urllib.request
from collections.abc import Mapping

import tensorflow as tf

_TIMEOUT_SECONDS = 60


def maybe_download(filename: str, work_directory: str, source_url: str) -> str:
    return local_files(work_directory, {filename: source_url})[0]


def local_files(folder: str, urls: Mapping[str, str]) -> list[str]:
    """Return the path of each named file in `folder`, after downloading those that are absent."""
    tf.io.gfile.makedirs(folder)
    paths = {name: os.path.join(folder, name) for name in urls}  # noqa: PTH118 (It may be a gs:// address.)
    absent = [name for name in urls if not tf.io.gfile.exists(paths[name])]
    for index, name in enumerate(absent):
        try:
            with urllib.request.urlopen(urls[name], timeout=_TIMEOUT_SECONDS) as response:
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            place = folder if "://" in str(folder) else os.path.abspath(folder)  # noqa: PTH100
            wanted = "".join(f"\n  {other}, from {urls[other]}" for other in absent[index:])
            raise OSError(
                f"Could not download {name} ({error}). Put these files in {place}:{wanted}"
            ) from None
        # Half a file would be taken for a whole one on the next run.
        with tf.io.gfile.GFile(f"{paths[name]}.part", "wb") as file:
            file.write(content)
        tf.io.gfile.rename(f"{paths[name]}.part", paths[name], overwrite=True)
        print("Successfully downloaded", name, len(content), "bytes.")
    return list(paths.values())
