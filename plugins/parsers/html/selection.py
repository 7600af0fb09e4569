"""The user's CSS selectors for the parts of a site's pages to index. Links are followed from all parts regardless."""

from urllib.parse import urlsplit

from turbohtml import Document, Text

from cobnut.pipeline.settings.option import Table
from cobnut.pipeline.settings.parse import ParseSettings
from cobnut.pipeline.urls.sites import typed_site

EVERY_SITE = "*"


class SiteSelectors:
    def __init__(self, settings: ParseSettings) -> None:
        self._include, self._exclude = settings.include, settings.exclude

    def apply(self, document: Document, url: str) -> bool:
        """Cut the page down. Returns whether the user has thereby said what its main text is."""
        if exclude := _selector_for(url, self._exclude):
            document.remove(exclude)
        # A page without the wanted part is kept whole, so that a redesign empties nothing.
        if (include := _selector_for(url, self._include)) and (parts := document.select(include)):
            document.prune(include)
            for part in parts:
                part.append(Text(" "))  # What stood between two parts is gone.
            return True
        return False


def _selector_for(url: str, selectors: Table) -> str:
    """The selector of the longest site that holds the URL."""
    fitting = ((len(site), selector.strip()) for site, selector in selectors if _holds(site, url))
    return max(fitting, default=(0, ""))[1]


def _holds(site: str, url: str) -> bool:
    parts = urlsplit(url)
    host, path = typed_site(site)
    hosts = (name.removeprefix("www.") for name in (parts.hostname or "", parts.netloc))
    return site == EVERY_SITE or (host.removeprefix("www.") in hosts and parts.path.startswith(path))
