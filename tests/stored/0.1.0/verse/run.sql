BEGIN TRANSACTION;
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "about" VALUES('settings','{"analysis":"verse","options":{"threshold":0.3},"method":null,"model":null}');
INSERT INTO "about" VALUES('model','verse-default@d3440ec299');
INSERT INTO "about" VALUES('references','{}');
INSERT INTO "about" VALUES('versions','0.1.0');
INSERT INTO "about" VALUES('started','2027-01-04T13:48:46+00:00');
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES(1,0,'verse',0.9926,89,188,305,280,'');
INSERT INTO "findings" VALUES(1,1,'verse',0.9869,971,693,334,183,'');
INSERT INTO "findings" VALUES(3,0,'verse',0.9892,48,100,311,277,'');
CREATE TABLE listing_failures (
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    request TEXT NOT NULL,
    attempt INTEGER NOT NULL
);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,  -- in the order that the sources gave
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    stamp INTEGER NOT NULL,  -- checksum of the reference: the page is redone when it changes
    status TEXT NOT NULL,
    found INTEGER NOT NULL,
    warned INTEGER NOT NULL,
    title TEXT NOT NULL,
    date TEXT NOT NULL,
    ref TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (location, page)
);
INSERT INTO "pages" VALUES(1,'/tmp/project/images/gazette.webp',1,'139854:1700000000000000000',2796081721,'ok',2,0,'A synthetic gazette','1859-02-21','{"source":"images/gazette.webp","location":"/tmp/project/images/gazette.webp","page":1,"record":{"title":"A synthetic gazette","date":"1859-02-21"},"fingerprint":"139854:1700000000000000000","alto":null,"bands":[],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/gazette.webp","page":1,"width":1400,"height":1700,"status":"ok","error":null,"warnings":[],"analysis":"verse","model":"verse-default@d3440ec299","record":{"title":"A synthetic gazette","date":"1859-02-21"},"findings":[{"label":"verse","score":0.9926,"box":[89,188,305,280],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null},{"label":"verse","score":0.9869,"box":[971,693,334,183],"evidence":{"lines":8,"stanzas":2,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null}]}');
INSERT INTO "pages" VALUES(2,'/tmp/project/images/cut.png',1,'0:1700000000000000000',1460504472,'error',0,0,'','','{"source":"images/cut.png","location":"/tmp/project/images/cut.png","page":1,"record":{"title":"","date":""},"fingerprint":"0:1700000000000000000","alto":null,"bands":[],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/cut.png","page":1,"width":null,"height":null,"status":"error","error":"the file is empty","warnings":[],"analysis":"verse","model":"verse-default@d3440ec299","record":{"title":"","date":""},"findings":[]}');
INSERT INTO "pages" VALUES(3,'zip://snippet.webp::/tmp/project/images/box.zip',1,'12904:27faf881',1460504472,'ok',1,0,'','','{"source":"images/box.zip/snippet.webp","location":"zip://snippet.webp::/tmp/project/images/box.zip","page":1,"record":{"title":"","date":""},"fingerprint":"12904:27faf881","alto":null,"bands":[],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/box.zip/snippet.webp","page":1,"width":420,"height":600,"status":"ok","error":null,"warnings":[],"analysis":"verse","model":"verse-default@d3440ec299","record":{"title":"","date":""},"findings":[{"label":"verse","score":0.9892,"box":[48,100,311,277],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null,"turn_degrees":0},"outline":null,"reason":null,"review":null,"note":null}]}');
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE INDEX findings_by_score ON findings (score);
COMMIT;
PRAGMA user_version=1;
