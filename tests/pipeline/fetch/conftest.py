from support.fetching import fetcher, names, short_back_off  # noqa: F401
