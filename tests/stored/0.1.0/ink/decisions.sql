BEGIN TRANSACTION;
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    digest TEXT NOT NULL
);
INSERT INTO "images" VALUES(1,'/scans/synthetic-leaf/leaf_450nm.tif',1,900,720,'ea3dbaf0bc2a8a31','bb481159c9e841c23e97f4d086f7b2be');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
INSERT INTO "steps" VALUES(1,1,'2027-01-02T13:26:32+00:00','relabelled as iron-gall',0,'{"d0440789cbc66":{"verdict":"kept","label":"iron-gall","box":[82,154,727,367],"seen":{"label":"non-carbon","score":0.981,"box":[82,154,727,367],"evidence":{"pixels":36362,"opacity":[{"band":"450 nm","wavelength_nm":450.0,"opacity":0.887,"low":0.853,"high":0.904,"edge":0.612,"clipped":false},{"band":"500 nm","wavelength_nm":500.0,"opacity":0.868,"low":0.818,"high":0.896,"edge":0.568,"clipped":false},{"band":"550 nm","wavelength_nm":550.0,"opacity":0.848,"low":0.789,"high":0.885,"edge":0.54,"clipped":false},{"band":"600 nm","wavelength_nm":600.0,"opacity":0.806,"low":0.735,"high":0.856,"edge":0.492,"clipped":false},{"band":"650 nm","wavelength_nm":650.0,"opacity":0.73,"low":0.65,"high":0.794,"edge":0.424,"clipped":false},{"band":"730 nm","wavelength_nm":730.0,"opacity":0.555,"low":0.471,"high":0.632,"edge":0.3,"clipped":false},{"band":"850 nm","wavelength_nm":850.0,"opacity":0.286,"low":0.23,"high":0.341,"edge":0.142,"clipped":false},{"band":"940 nm","wavelength_nm":940.0,"opacity":0.156,"low":0.124,"high":0.191,"edge":0.076,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.087,"non_carbon_below":0.448,"carbon_above":0.808,"visible_nm":525.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"450 nm","aligned":true,"shift":[0.0,0.0]},{"band":"500 nm","aligned":true,"shift":[-0.01,-0.05]},{"band":"550 nm","aligned":true,"shift":[-0.01,-0.02]},{"band":"600 nm","aligned":true,"shift":[-0.01,-0.03]},{"band":"650 nm","aligned":true,"shift":[0.0,-0.02]},{"band":"730 nm","aligned":true,"shift":[-0.02,-0.04]},{"band":"850 nm","aligned":true,"shift":[-0.01,-0.06]},{"band":"940 nm","aligned":true,"shift":[-0.0,-0.05]}]},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(2,1,'2027-01-02T13:26:32+00:00','rejected',0,'{"d6432cd15b3c7":{"verdict":"rejected","label":"coloured","box":[150,20,570,99],"seen":{"label":"coloured","score":0.981,"box":[150,20,570,99],"evidence":{"pixels":10428,"opacity":[{"band":"450 nm","wavelength_nm":450.0,"opacity":0.84,"low":0.828,"high":0.849,"edge":0.584,"clipped":false},{"band":"500 nm","wavelength_nm":500.0,"opacity":0.859,"low":0.845,"high":0.867,"edge":0.586,"clipped":false},{"band":"550 nm","wavelength_nm":550.0,"opacity":0.871,"low":0.858,"high":0.879,"edge":0.603,"clipped":false},{"band":"600 nm","wavelength_nm":600.0,"opacity":0.563,"low":0.502,"high":0.616,"edge":0.292,"clipped":false},{"band":"650 nm","wavelength_nm":650.0,"opacity":-0.011,"low":-0.024,"high":0.001,"edge":-0.004,"clipped":false},{"band":"730 nm","wavelength_nm":730.0,"opacity":-0.013,"low":-0.024,"high":-0.001,"edge":-0.005,"clipped":false},{"band":"850 nm","wavelength_nm":850.0,"opacity":-0.011,"low":-0.023,"high":-0.001,"edge":-0.004,"clipped":false},{"band":"940 nm","wavelength_nm":940.0,"opacity":-0.011,"low":-0.022,"high":0.001,"edge":-0.004,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":null,"family":null,"alignments":[{"band":"450 nm","aligned":true,"shift":[0.0,0.0]},{"band":"500 nm","aligned":true,"shift":[-0.01,-0.05]},{"band":"550 nm","aligned":true,"shift":[-0.01,-0.02]},{"band":"600 nm","aligned":true,"shift":[-0.01,-0.03]},{"band":"650 nm","aligned":true,"shift":[0.0,-0.02]},{"band":"730 nm","aligned":true,"shift":[-0.02,-0.04]},{"band":"850 nm","aligned":true,"shift":[-0.01,-0.06]},{"band":"940 nm","aligned":true,"shift":[-0.0,-0.05]}]},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
CREATE INDEX images_by_place ON images (location, page);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id);
COMMIT;
PRAGMA user_version=1;
