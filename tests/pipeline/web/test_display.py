from cobnut.pipeline.parse import media_types
from cobnut.pipeline.web import display


def test_every_indexed_type_has_a_short_name():
    indexed = media_types.BUILT_IN - {media_types.SITEMAP, media_types.URI_LIST}

    assert [name for name in map(display.type_name, indexed) if "/" in name] == []
    assert display.type_name(media_types.DOCX) == "DOCX"
