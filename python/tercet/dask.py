"""Tercet arrays as the chunks of Dask arrays. This needs the extra `tercet[dask]`."""

from tercet._dask import assign_devices, from_array

__all__ = ["assign_devices", "from_array"]
