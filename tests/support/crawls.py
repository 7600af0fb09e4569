"""Short questions about a crawl."""


def found(crawl, words):
    """The paths of the pages that a search finds."""
    return {path_of(hit.url) for hit in crawl.search(f"+{words}", 1000, per_site=0).hits}


def pages(crawl, column="status"):
    return {path_of(row["url"]): row[column] for row in crawl.sql("FROM pages")}


def refused(crawl):
    return {path_of(row["url"]): row["reason"] for row in crawl.sql("FROM refused")}


def trouble(crawl):
    return " | ".join(group.reason for group in crawl.status().trouble)


def path_of(url):
    return "/" + url.split("/", 3)[-1]


def word(number):
    """A distinct word without digits."""
    return "zq" + "".join("abcdefghij"[int(digit)] for digit in str(number)) + "x"


def fill(site, count, text="original", folder="/"):
    """A home page that links `count` pages, each with a word of its own. Returns their paths."""
    paths = [f"{folder}{word(n)}" for n in range(count)]
    site.page(folder, "home", paths)
    for n, path in enumerate(paths):
        site.page(path, f"{text} {word(n)}")
    return paths
