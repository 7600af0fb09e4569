"""A site as people type it, in a query or a setting."""


def typed_site(text: str) -> tuple[str, str]:
    """The host with any port, as the crawl spells it, and the path, of `Host`, `*.host:8080/docs` or a whole URL."""
    host, slash, path = text.split("://")[-1].partition("/")
    host = host.lower().removeprefix("*.")
    if not host.isascii():
        from ada_url import idna  # Few queries need it.

        name, colon, port = host.partition(":")
        host = (idna.encode(name).decode() or name) + colon + port
    return host, slash + path
