"""A stand-in for loc.gov's search and image services. Point FOLIOLENS_LOC_URL at it."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from loopback.iiif import IiifServer
from loopback.server import Reply, json_reply


class LocServer(IiifServer):
    def __init__(self):
        super().__init__()
        self.results = []
        self.per_request = 3
        self.deepest = 100_000
        self.stated_total = None
        self.honours_dates = True

    def page(self, date, number, pixels=None, alto=None, lccn="sn83045462", edition=1):
        issue = f"{date.replace('-', '')}{edition:02}"
        name = f"service:ndnp:dlc:batch_dlc_test_ver01:data:{lccn}:00280654139:{issue}:{number:04}"
        if pixels is not None:
            self.image(name, pixels, prefix="/image-services/iiif/")
        if alto is not None:
            self.serve(f"/storage-services/{name.replace(':', '/')}.xml", alto)
        self.results.append(
            {
                "id": f"{self.url}/resource/{lccn}/{date}/ed-{edition}/?sp={number}",
                "date": date,
                "number_lccn": [lccn],
                "number_edition": [str(edition)],
                "partof_title": ["evening star (washington, d.c.) 1854-1972"],
                "image_url": [
                    f"{self.url}/text-services/word-coordinates-service?format=alto_xml",
                    f"{self.url}/image-services/iiif/{name}/full/pct:6.25/0/default.jpg#h=579&w=376",
                ],
            }
        )

    def answer(self, path):
        address = urlsplit(path)
        if address.path != "/collections/chronicling-america/":
            return super().answer(path)
        query = dict(parse_qsl(address.query))
        if query.get("fo") != "json" or query.get("dl") != "page":
            return Reply(b"<!DOCTYPE html><p>Search</p>")
        first, last = (query.get("dates", "0/9") if self.honours_dates else "0/9").split("/")
        found = [
            result
            for result in self.results
            if first <= result["date"] <= last
            and query.get("fa", "").removeprefix("number_lccn:") in ("", *result["number_lccn"])
        ]
        number = int(query.get("sp", 1))
        start, end = (number - 1) * self.per_request, number * self.per_request
        if start >= self.deepest:
            return Reply(b"too deep", 400)
        following = f"{self.url}{address.path}?{urlencode(query | {'sp': number + 1})}"
        pagination = {"of": self.stated_total or len(found), "next": following if end < len(found) else None}
        return json_reply({"results": found[start:end], "pagination": pagination})
