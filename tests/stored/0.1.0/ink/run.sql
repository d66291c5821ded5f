BEGIN TRANSACTION;
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "about" VALUES('settings','{"analysis":"ink","options":{},"method":null,"model":null}');
INSERT INTO "about" VALUES('model','ink-default@82777683aa');
INSERT INTO "about" VALUES('references','{}');
INSERT INTO "about" VALUES('versions','0.1.0');
INSERT INTO "about" VALUES('started','2027-01-04T13:48:51+00:00');
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES(1,0,'carbon',0.894,0,10,223,134,'');
INSERT INTO "findings" VALUES(2,0,'non-carbon',0.981,0,10,223,134,'');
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
INSERT INTO "pages" VALUES(1,'/tmp/project/images/carbon/leaf_VIS.png',1,'e0cf0a7c4cf8b746',878779333,'ok',1,0,'','','{"source":"images/carbon","location":"/tmp/project/images/carbon/leaf_VIS.png","page":1,"record":{"capture":"leaf"},"fingerprint":"e0cf0a7c4cf8b746","alto":null,"bands":[{"location":"/tmp/project/images/carbon/leaf_VIS.png","band":"VIS","page":1},{"location":"/tmp/project/images/carbon/leaf_IR.png","band":"IR","page":1}],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/carbon","page":1,"width":240,"height":160,"status":"ok","error":null,"warnings":[],"analysis":"ink","model":"ink-default@82777683aa","record":{"capture":"leaf"},"findings":[{"label":"carbon","score":0.894,"box":[0,10,223,134],"evidence":{"pixels":5392,"opacity":[{"band":"VIS","wavelength_nm":null,"opacity":0.883,"low":0.849,"high":0.906,"edge":0.586,"clipped":false},{"band":"IR","wavelength_nm":null,"opacity":0.835,"low":0.784,"high":0.872,"edge":0.521,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.843,"non_carbon_below":0.468,"carbon_above":0.807,"visible_nm":550.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"VIS","aligned":true,"shift":[0.0,0.0]},{"band":"IR","aligned":true,"shift":[0.0,0.0]}]},"outline":null,"reason":null,"review":null,"note":null}]}');
INSERT INTO "pages" VALUES(2,'/tmp/project/images/iron-gall/leaf_VIS.png',1,'eab023291b5db26b',2006432448,'ok',1,0,'','','{"source":"images/iron-gall","location":"/tmp/project/images/iron-gall/leaf_VIS.png","page":1,"record":{"capture":"leaf"},"fingerprint":"eab023291b5db26b","alto":null,"bands":[{"location":"/tmp/project/images/iron-gall/leaf_VIS.png","band":"VIS","page":1},{"location":"/tmp/project/images/iron-gall/leaf_IR.png","band":"IR","page":1}],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"images/iron-gall","page":1,"width":240,"height":160,"status":"ok","error":null,"warnings":[],"analysis":"ink","model":"ink-default@82777683aa","record":{"capture":"leaf"},"findings":[{"label":"non-carbon","score":0.981,"box":[0,10,223,134],"evidence":{"pixels":5314,"opacity":[{"band":"VIS","wavelength_nm":null,"opacity":0.873,"low":0.831,"high":0.9,"edge":0.578,"clipped":false},{"band":"IR","wavelength_nm":null,"opacity":0.308,"low":0.264,"high":0.362,"edge":0.158,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.18,"non_carbon_below":0.464,"carbon_above":0.807,"visible_nm":550.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"VIS","aligned":true,"shift":[0.0,0.0]},{"band":"IR","aligned":true,"shift":[0.0,0.0]}]},"outline":null,"reason":null,"review":null,"note":null}]}');
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE INDEX findings_by_score ON findings (score);
COMMIT;
PRAGMA user_version=1;
