from cobnut.pipeline.parse import media_types
from cobnut.pipeline.web import display


def test_types_have_short_names_on_a_system_that_knows_none(monkeypatch):
    monkeypatch.setattr(display.mimetypes, "guess_extension", display.mimetypes.MimeTypes().guess_extension)
    indexed = media_types.BUILT_IN - {media_types.SITEMAP, media_types.URI_LIST}

    assert [name for name in map(display.type_name, indexed) if "/" in name] == []
    assert display.type_name(media_types.DOCX) == "DOCX"
