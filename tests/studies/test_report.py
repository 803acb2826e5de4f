import pytest


@pytest.mark.parametrize(("fixture", "absent_set"), [("network_study", "coding"), ("boosting_study", "scrapie")])
def test_a_report_needs_nothing_else_and_shows_every_figure(fixture, absent_set, page, request):
    out = request.getfixturevalue(fixture).out
    addresses = []
    page.on("request", lambda sent: addresses.append(sent.url))

    page.goto((out / "report.html").as_uri())

    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == len(list(out.glob("figures/*.png"))) >= 6
    assert min(widths) > 500
    assert f"{absent_set} is absent" in page.inner_text("main")
    assert "nan" not in page.inner_text("main").split()
    assert [address for address in addresses if not address.startswith(("file:", "data:"))] == []
