"""The readers of `compat_shims.data`, at the path from which code migrated by 0.1.0 imports them."""

from compat_shims.data.readers import fixed_length_records, keyed_lines, keyed_records

__all__ = ["fixed_length_records", "keyed_lines", "keyed_records"]
