BEGIN TRANSACTION;
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "about" VALUES('settings','{"analysis":"ink","options":{},"method":null,"model":null}');
INSERT INTO "about" VALUES('model','ink-default@82777683aa');
INSERT INTO "about" VALUES('references','{}');
INSERT INTO "about" VALUES('versions','0.1.0');
INSERT INTO "about" VALUES('started','2027-01-02T13:26:30+00:00');
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES(1,0,'non-carbon',0.981,82,154,727,367,'');
INSERT INTO "findings" VALUES(1,1,'carbon',0.911,272,568,527,116,'');
INSERT INTO "findings" VALUES(1,2,'coloured',0.981,150,20,570,99,'');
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
INSERT INTO "pages" VALUES(1,'/scans/synthetic-leaf/leaf_450nm.tif',1,'ea3dbaf0bc2a8a31',230604883,'ok',3,0,'','','{"source":"synthetic-leaf","location":"/scans/synthetic-leaf/leaf_450nm.tif","page":1,"record":{"capture":"leaf"},"fingerprint":"ea3dbaf0bc2a8a31","alto":null,"bands":[{"location":"/scans/synthetic-leaf/leaf_450nm.tif","band":"450","page":1},{"location":"/scans/synthetic-leaf/leaf_500nm.tif","band":"500","page":1},{"location":"/scans/synthetic-leaf/leaf_550nm.tif","band":"550","page":1},{"location":"/scans/synthetic-leaf/leaf_600nm.tif","band":"600","page":1},{"location":"/scans/synthetic-leaf/leaf_650nm.tif","band":"650","page":1},{"location":"/scans/synthetic-leaf/leaf_730nm.tif","band":"730","page":1},{"location":"/scans/synthetic-leaf/leaf_850nm.tif","band":"850","page":1},{"location":"/scans/synthetic-leaf/leaf_940nm.tif","band":"940","page":1}],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"synthetic-leaf","page":1,"width":900,"height":720,"status":"ok","error":null,"warnings":[],"analysis":"ink","model":"ink-default@82777683aa","record":{"capture":"leaf"},"findings":[{"label":"non-carbon","score":0.981,"box":[82,154,727,367],"evidence":{"pixels":36362,"opacity":[{"band":"450 nm","wavelength_nm":450.0,"opacity":0.887,"low":0.853,"high":0.904,"edge":0.612,"clipped":false},{"band":"500 nm","wavelength_nm":500.0,"opacity":0.868,"low":0.818,"high":0.896,"edge":0.568,"clipped":false},{"band":"550 nm","wavelength_nm":550.0,"opacity":0.848,"low":0.789,"high":0.885,"edge":0.54,"clipped":false},{"band":"600 nm","wavelength_nm":600.0,"opacity":0.806,"low":0.735,"high":0.856,"edge":0.492,"clipped":false},{"band":"650 nm","wavelength_nm":650.0,"opacity":0.73,"low":0.65,"high":0.794,"edge":0.424,"clipped":false},{"band":"730 nm","wavelength_nm":730.0,"opacity":0.555,"low":0.471,"high":0.632,"edge":0.3,"clipped":false},{"band":"850 nm","wavelength_nm":850.0,"opacity":0.286,"low":0.23,"high":0.341,"edge":0.142,"clipped":false},{"band":"940 nm","wavelength_nm":940.0,"opacity":0.156,"low":0.124,"high":0.191,"edge":0.076,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.087,"non_carbon_below":0.448,"carbon_above":0.808,"visible_nm":525.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"450 nm","aligned":true,"shift":[0.0,0.0]},{"band":"500 nm","aligned":true,"shift":[-0.01,-0.05]},{"band":"550 nm","aligned":true,"shift":[-0.01,-0.02]},{"band":"600 nm","aligned":true,"shift":[-0.01,-0.03]},{"band":"650 nm","aligned":true,"shift":[0.0,-0.02]},{"band":"730 nm","aligned":true,"shift":[-0.02,-0.04]},{"band":"850 nm","aligned":true,"shift":[-0.01,-0.06]},{"band":"940 nm","aligned":true,"shift":[-0.0,-0.05]}]},"outline":null,"reason":null,"review":null,"note":null},{"label":"carbon","score":0.911,"box":[272,568,527,116],"evidence":{"pixels":13263,"opacity":[{"band":"450 nm","wavelength_nm":450.0,"opacity":0.867,"low":0.828,"high":0.883,"edge":0.581,"clipped":false},{"band":"500 nm","wavelength_nm":500.0,"opacity":0.87,"low":0.823,"high":0.89,"edge":0.569,"clipped":false},{"band":"550 nm","wavelength_nm":550.0,"opacity":0.875,"low":0.823,"high":0.896,"edge":0.568,"clipped":false},{"band":"600 nm","wavelength_nm":600.0,"opacity":0.872,"low":0.82,"high":0.896,"edge":0.559,"clipped":false},{"band":"650 nm","wavelength_nm":650.0,"opacity":0.869,"low":0.81,"high":0.894,"edge":0.552,"clipped":false},{"band":"730 nm","wavelength_nm":730.0,"opacity":0.861,"low":0.802,"high":0.889,"edge":0.541,"clipped":false},{"band":"850 nm","wavelength_nm":850.0,"opacity":0.846,"low":0.78,"high":0.879,"edge":0.522,"clipped":false},{"band":"940 nm","wavelength_nm":940.0,"opacity":0.831,"low":0.76,"high":0.869,"edge":0.506,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.867,"non_carbon_below":0.452,"carbon_above":0.808,"visible_nm":525.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"450 nm","aligned":true,"shift":[0.0,0.0]},{"band":"500 nm","aligned":true,"shift":[-0.01,-0.05]},{"band":"550 nm","aligned":true,"shift":[-0.01,-0.02]},{"band":"600 nm","aligned":true,"shift":[-0.01,-0.03]},{"band":"650 nm","aligned":true,"shift":[0.0,-0.02]},{"band":"730 nm","aligned":true,"shift":[-0.02,-0.04]},{"band":"850 nm","aligned":true,"shift":[-0.01,-0.06]},{"band":"940 nm","aligned":true,"shift":[-0.0,-0.05]}]},"outline":null,"reason":null,"review":null,"note":null},{"label":"coloured","score":0.981,"box":[150,20,570,99],"evidence":{"pixels":10428,"opacity":[{"band":"450 nm","wavelength_nm":450.0,"opacity":0.84,"low":0.828,"high":0.849,"edge":0.584,"clipped":false},{"band":"500 nm","wavelength_nm":500.0,"opacity":0.859,"low":0.845,"high":0.867,"edge":0.586,"clipped":false},{"band":"550 nm","wavelength_nm":550.0,"opacity":0.871,"low":0.858,"high":0.879,"edge":0.603,"clipped":false},{"band":"600 nm","wavelength_nm":600.0,"opacity":0.563,"low":0.502,"high":0.616,"edge":0.292,"clipped":false},{"band":"650 nm","wavelength_nm":650.0,"opacity":-0.011,"low":-0.024,"high":0.001,"edge":-0.004,"clipped":false},{"band":"730 nm","wavelength_nm":730.0,"opacity":-0.013,"low":-0.024,"high":-0.001,"edge":-0.005,"clipped":false},{"band":"850 nm","wavelength_nm":850.0,"opacity":-0.011,"low":-0.023,"high":-0.001,"edge":-0.004,"clipped":false},{"band":"940 nm","wavelength_nm":940.0,"opacity":-0.011,"low":-0.022,"high":0.001,"edge":-0.004,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":null,"family":null,"alignments":[{"band":"450 nm","aligned":true,"shift":[0.0,0.0]},{"band":"500 nm","aligned":true,"shift":[-0.01,-0.05]},{"band":"550 nm","aligned":true,"shift":[-0.01,-0.02]},{"band":"600 nm","aligned":true,"shift":[-0.01,-0.03]},{"band":"650 nm","aligned":true,"shift":[0.0,-0.02]},{"band":"730 nm","aligned":true,"shift":[-0.02,-0.04]},{"band":"850 nm","aligned":true,"shift":[-0.01,-0.06]},{"band":"940 nm","aligned":true,"shift":[-0.0,-0.05]}]},"outline":null,"reason":null,"review":null,"note":null}]}');
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE INDEX findings_by_score ON findings (score);
COMMIT;
PRAGMA user_version=1;
