BEGIN TRANSACTION;
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "about" VALUES('settings','{"analysis":"material","options":{"regions":[[0,0,320,640],[320,0,320,640]],"pixels_per_mm":12.0},"method":null,"model":null}');
INSERT INTO "about" VALUES('model','material-default@5d986715c2');
INSERT INTO "about" VALUES('references','{}');
INSERT INTO "about" VALUES('versions','0.1.0');
INSERT INTO "about" VALUES('started','2027-01-04T13:48:48+00:00');
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES(1,0,'undetermined',0.0,0,0,320,640,'');
INSERT INTO "findings" VALUES(1,1,'undetermined',0.0,320,0,320,640,'');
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
INSERT INTO "pages" VALUES(1,'/tmp/project/images/surface.jpg',1,'71583:1700000000000000000',1145722282,'ok',2,0,'','','{"source":"images/surface.jpg","location":"/tmp/project/images/surface.jpg","page":1,"record":{},"fingerprint":"71583:1700000000000000000","alto":null,"bands":[],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/surface.jpg","page":1,"width":640,"height":640,"status":"ok","error":null,"warnings":[],"analysis":"material","model":"material-default@5d986715c2","record":{},"findings":[{"label":"undetermined","score":0.0,"box":[0,0,320,640],"evidence":{"ranking":[{"label":"papyrus","score":0.9991},{"label":"palm_leaf","score":0.0006},{"label":"paper","score":0.0004},{"label":"parchment","score":0.0}],"samples":[{"box":[21,21,168,168],"label":"papyrus","score":0.9995},{"box":[15,450,168,168],"label":"papyrus","score":0.9991},{"box":[136,21,168,168],"label":"papyrus","score":0.9996},{"box":[136,456,168,168],"label":"papyrus","score":0.9988},{"box":[15,156,168,168],"label":"papyrus","score":0.9992},{"box":[15,315,168,168],"label":"papyrus","score":0.9991},{"box":[139,156,168,168],"label":"papyrus","score":0.9991},{"box":[139,309,168,168],"label":"papyrus","score":0.9993},{"box":[13,13,294,336],"label":"papyrus","score":0.9988},{"box":[13,291,294,336],"label":"papyrus","score":0.9987},{"box":[13,20,294,336],"label":"papyrus","score":0.9989},{"box":[13,283,294,336],"label":"papyrus","score":0.9984},{"box":[13,142,294,336],"label":"papyrus","score":0.9992}],"size_mm":[26.666666666666668,53.333333333333336],"fibre_degrees":null},"outline":[[0,0],[320,0],[320,640],[0,640]],"reason":"unlike any surface that the model was trained on","review":null,"note":null},{"label":"undetermined","score":0.0,"box":[320,0,320,640],"evidence":{"ranking":[{"label":"papyrus","score":0.9987},{"label":"palm_leaf","score":0.0008},{"label":"paper","score":0.0005},{"label":"parchment","score":0.0}],"samples":[{"box":[341,21,168,168],"label":"papyrus","score":0.9989},{"box":[335,450,168,168],"label":"papyrus","score":0.999},{"box":[456,21,168,168],"label":"papyrus","score":0.999},{"box":[456,456,168,168],"label":"papyrus","score":0.9992},{"box":[335,156,168,168],"label":"papyrus","score":0.9992},{"box":[335,315,168,168],"label":"papyrus","score":0.9984},{"box":[459,156,168,168],"label":"papyrus","score":0.999},{"box":[459,309,168,168],"label":"papyrus","score":0.9984},{"box":[333,13,294,336],"label":"papyrus","score":0.9984},{"box":[333,291,294,336],"label":"papyrus","score":0.9985},{"box":[333,20,294,336],"label":"papyrus","score":0.9981},{"box":[333,283,294,336],"label":"papyrus","score":0.9979},{"box":[333,142,294,336],"label":"papyrus","score":0.9986}],"size_mm":[26.666666666666668,53.333333333333336],"fibre_degrees":null},"outline":[[320,0],[640,0],[640,640],[320,640]],"reason":"unlike any surface that the model was trained on","review":null,"note":null}]}');
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE INDEX findings_by_score ON findings (score);
COMMIT;
PRAGMA user_version=1;
