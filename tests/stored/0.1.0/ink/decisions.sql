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
INSERT INTO "images" VALUES(1,'/tmp/project/images/carbon/leaf_VIS.png',1,240,160,'e0cf0a7c4cf8b746','86a2f5834fb3e8da96a24ce2ef88d6af');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
INSERT INTO "steps" VALUES(1,1,'2027-01-04T13:48:52+00:00','accepted',0,'{"d43914fc5d4e2":{"verdict":"kept","label":"carbon","box":[0,10,223,134],"seen":{"label":"carbon","score":0.894,"box":[0,10,223,134],"evidence":{"pixels":5392,"opacity":[{"band":"VIS","wavelength_nm":null,"opacity":0.883,"low":0.849,"high":0.906,"edge":0.586,"clipped":false},{"band":"IR","wavelength_nm":null,"opacity":0.835,"low":0.784,"high":0.872,"edge":0.521,"clipped":false}],"ranking":[],"bands":[],"infrared_ratio":{"value":0.843,"non_carbon_below":0.468,"carbon_above":0.807,"visible_nm":550.0,"infrared_nm":940.0},"family":null,"alignments":[{"band":"VIS","aligned":true,"shift":[0.0,0.0]},{"band":"IR","aligned":true,"shift":[0.0,0.0]}]},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
CREATE INDEX images_by_place ON images (location, page);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id);
COMMIT;
PRAGMA user_version=1;
