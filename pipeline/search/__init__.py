"""The searcher. A query passes through `parser`, `matching`, `ranking`, `listing` and `snippets`, in that order.

All read one `snapshot` of the index, by way of a `lookup`. `searcher` puts them together.
"""
