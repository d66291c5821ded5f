import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback.documents import encoded, landscape
from loopback.server import Reply

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.imaging.composite import colour_composite
from foliolens.settings import Settings, read_page
from foliolens.sources.captures import capture_from_bands, open_capture
from foliolens.sources.remote.iiif.picture import open_service
from foliolens.sources.remote.iiif.service import Service

PAGE = landscape(1001, 1403)
SERVERS = {
    "1.1": {"version": 1},
    "2 level 1": {"level": 1},
    "3 level 1": {"version": 3, "level": 1},
    "2 maxArea": {"max_area": 300 * 300},
    "3 maxWidth": {"version": 3, "max_width": 400},
    "2 level 0 tiles": {"level": 0, "tile": 256},
    "3 level 0 tiles and sizes": {"version": 3, "level": 0, "tile": 256, "listed_factors": (4, 8)},
    "2 level 0 sizes": {"level": 0, "listed_factors": (1, 2, 4)},
    "3 level 0 bare": {"version": 3, "level": 0},
    "silently capped": {"hidden_cap": 400},
}


def error_against(pixels, truth):
    expected = cv2.resize(truth, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.abs(pixels.astype(int) - expected).mean()


@pytest.mark.parametrize("traits", SERVERS.values(), ids=SERVERS)
def test_every_kind_of_server_gives_the_page_and_its_regions(server, traits):
    base = server.image("p", PAGE, **traits).base
    for scale in (0.2, 0.45):
        picture = open_service(base)
        raster = picture.colour(scale)
        assert (picture.width, picture.height, picture.warnings) == (1001, 1403, ())
        assert raster.scale_x >= scale
        assert error_against(raster.pixels, PAGE) < 3
    box = Box(450, 700, 551, 333)
    crop = picture.crop(box)
    assert crop.shape == (333, 551, 3)
    assert error_against(crop, PAGE[box.slices]) < 2
    assert picture.samples().shape == PAGE.shape
    assert error_against(picture.samples(), PAGE) < 2


def test_only_the_size_and_region_needed_are_asked_for(server):
    picture = open_service(server.image("a%2Fb:c", PAGE).base)
    picture.grey(0.25)
    picture.colour(0.2)
    picture.crop(Box(100, 200, 300, 400), 0.25)
    picture.crop(Box(100, 200, 300, 400), 0.5)
    assert server.requests == [
        "/iiif/a%2Fb:c/info.json",
        "/iiif/a%2Fb:c/full/251,/0/default.jpg",
        "/iiif/a%2Fb:c/100,200,300,400/150,/0/default.jpg",
    ]


def test_a_band_is_asked_for_at_its_step_and_only_once(server):
    picture, window = open_service(server.image("p", PAGE).base), Box(100, 200, 301, 400)
    for _ in range(2):
        samples = picture.read_window(window, 4)
        assert samples.shape == PAGE[window.slices][::4, ::4].shape
        assert error_against(samples, PAGE[window.slices]) < 3
    assert server.requests[1:] == ["/iiif/p/100,200,301,400/76,/0/default.jpg"]


def test_an_id_with_a_query_is_used_as_it_is(server):
    assert (
        open_service(server.image("iipsrv.fcgi/?iiif=cache/a.tif", PAGE).base).grey(0.1).pixels.shape[1]
        == 101
    )


def test_a_server_that_holds_back_resolution_gives_true_coordinates_and_a_warning(server):
    picture = open_service(server.image("p", PAGE, hidden_scale=0.25).base)
    raster = picture.grey(0.8)
    assert raster.scale_x == pytest.approx(0.25, abs=0.01)
    assert raster.to_page(Box(0, 0, *raster.pixels.shape[::-1])) == (0, 0, 1001, 1403)
    assert "only 25%" in picture.warnings[0]
    picture.grey(1.0)
    assert len(server.requests) == 3
    assert picture.samples().shape == PAGE.shape


def test_a_band_that_is_held_back_warns_in_the_result_and_in_a_composite(server):
    served = {
        "VIS": server.image("v", PAGE[:300, :300]),
        "IR": server.image("i", PAGE[:300, :300], hidden_scale=0.5),
    }
    ref = capture_from_bands([f"{band}={image.base}/info.json" for band, image in served.items()])
    worker = Settings.of("ink").load()
    assert "band IR: the server gave only 50%" in read_page(worker, "ink", open_capture(ref), ref).warnings[0]
    composite = colour_composite(open_capture(replace(ref, bands=ref.bands[1:])))
    composite.samples()
    assert "only 50%" in composite.warnings[-1]


def test_a_placeholder_of_another_shape_is_not_taken_for_the_page(server):
    picture = open_service(server.image("p", PAGE).base)
    server.misbehave("default.jpg", Reply(encoded("JPEG", size=(300, 200))))
    with pytest.raises(UnreadableError, match="placeholder"):
        picture.grey(0.5)


def test_a_lost_tile_fails_the_page(server):
    picture = open_service(server.image("p", PAGE, level=0, tile=256).base)
    server.misbehave("/256,256,", Reply(status=404))
    with pytest.raises(UnreadableError, match="404"):
        picture.grey()


def test_absurd_services_are_refused_before_any_image_request(server):
    server.serve("/huge/info.json", {"width": 10**6, "height": 10**6})
    server.serve("/sizeless/info.json", {"profile": "level2"})
    server.serve("/dust/info.json", {"width": 9000, "height": 9000, "profile": "level2", "maxWidth": 4})
    with pytest.raises(LimitError, match="megapixels"):
        open_service(f"{server.url}/huge")
    with pytest.raises(UnreadableError, match="no width"):
        open_service(f"{server.url}/sizeless")
    with pytest.raises(LimitError, match="tiles"):
        open_service(f"{server.url}/dust").grey()
    assert len(server.requests) == 3


@given(
    st.tuples(st.integers(1, 9000), st.integers(1, 9000)),
    st.tuples(*[st.floats(0, 1)] * 4),
    st.floats(0.02, 1),
    st.integers(200, 3000),
    st.booleans(),
)
def test_requests_cover_the_box_once_within_the_caps(size, shares, scale, cap, level_0):
    info = {
        "width": size[0],
        "height": size[1],
        "maxWidth": cap,
        "profile": "level0" if level_0 else "level1",
    }
    service = Service.from_info("", info | {"tiles": [{"width": 200, "scaleFactors": [1, 2, 4]}]})
    x, y = int(shares[0] * (size[0] - 1)), int(shares[1] * (size[1] - 1))
    box = Box(x, y, math.ceil(shares[2] * (size[0] - x)) or 1, math.ceil(shares[3] * (size[1] - y)) or 1)
    plan = service.plan(box, scale)
    assert sum(request.region.intersection(box).area for request in plan) == box.area
    for request in plan:
        assert request.region.clipped(*size) == request.region
        assert max(request.size) <= cap
        assert request.region.w * scale - 1 <= request.size[0] <= request.region.w


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("info1-gallica", 1, "/full/1975,/0/native.jpg"),
        ("info2-level0-tiles", 20, "/0,0,2048,2048/512,/0/default.jpg"),
        ("info2-maxarea", 15, "/0,0,1622,1784/406,/0/default.jpg"),
        ("info2-maxwidth-query-id", 1, "/full/1628,/0/default.jpg"),
        ("info3-level0", 1, "/full/500,372/0/default.jpg"),
        ("info3-level1", 1, "/full/1008,756/0/default.jpg"),
    ],
)
def test_real_services_are_asked_for_a_quarter_in_their_own_terms(data, name, count, first):
    service = Service.from_info("", json.loads((data / f"formats/iiif/{name}.json").read_bytes()))
    plan = service.plan(service.whole, 0.25)
    assert (len(plan), service.url(plan[0])) == (count, first)
