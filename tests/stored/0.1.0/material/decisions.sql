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
INSERT INTO "images" VALUES(1,'/tmp/project/images/surface.jpg',1,640,640,'71583:1700000000000000000','71904c9bfcae3bdf12a0fa2211710cce');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
INSERT INTO "steps" VALUES(1,1,'2027-01-04T13:48:50+00:00','relabelled as leather',0,'{"d7ee654b7f4ba":{"verdict":"kept","label":"leather","box":[320,0,320,640],"seen":{"label":"undetermined","score":0.0,"box":[320,0,320,640],"evidence":{"ranking":[{"label":"papyrus","score":0.9987},{"label":"palm_leaf","score":0.0008},{"label":"paper","score":0.0005},{"label":"parchment","score":0.0}],"samples":[{"box":[341,21,168,168],"label":"papyrus","score":0.9989},{"box":[335,450,168,168],"label":"papyrus","score":0.999},{"box":[456,21,168,168],"label":"papyrus","score":0.999},{"box":[456,456,168,168],"label":"papyrus","score":0.9992},{"box":[335,156,168,168],"label":"papyrus","score":0.9992},{"box":[335,315,168,168],"label":"papyrus","score":0.9984},{"box":[459,156,168,168],"label":"papyrus","score":0.999},{"box":[459,309,168,168],"label":"papyrus","score":0.9984},{"box":[333,13,294,336],"label":"papyrus","score":0.9984},{"box":[333,291,294,336],"label":"papyrus","score":0.9985},{"box":[333,20,294,336],"label":"papyrus","score":0.9981},{"box":[333,283,294,336],"label":"papyrus","score":0.9979},{"box":[333,142,294,336],"label":"papyrus","score":0.9986}],"size_mm":[26.666666666666668,53.333333333333336],"fibre_degrees":null},"outline":[[320,0],[640,0],[640,640],[320,640]],"reason":"unlike any surface that the model was trained on","review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(2,1,'2027-01-04T13:48:50+00:00','rejected',0,'{"dfb443cb4ac3f":{"verdict":"rejected","label":"undetermined","box":[0,0,320,640],"seen":{"label":"undetermined","score":0.0,"box":[0,0,320,640],"evidence":{"ranking":[{"label":"papyrus","score":0.9991},{"label":"palm_leaf","score":0.0006},{"label":"paper","score":0.0004},{"label":"parchment","score":0.0}],"samples":[{"box":[21,21,168,168],"label":"papyrus","score":0.9995},{"box":[15,450,168,168],"label":"papyrus","score":0.9991},{"box":[136,21,168,168],"label":"papyrus","score":0.9996},{"box":[136,456,168,168],"label":"papyrus","score":0.9988},{"box":[15,156,168,168],"label":"papyrus","score":0.9992},{"box":[15,315,168,168],"label":"papyrus","score":0.9991},{"box":[139,156,168,168],"label":"papyrus","score":0.9991},{"box":[139,309,168,168],"label":"papyrus","score":0.9993},{"box":[13,13,294,336],"label":"papyrus","score":0.9988},{"box":[13,291,294,336],"label":"papyrus","score":0.9987},{"box":[13,20,294,336],"label":"papyrus","score":0.9989},{"box":[13,283,294,336],"label":"papyrus","score":0.9984},{"box":[13,142,294,336],"label":"papyrus","score":0.9992}],"size_mm":[26.666666666666668,53.333333333333336],"fibre_degrees":null},"outline":[[0,0],[320,0],[320,640],[0,640]],"reason":"unlike any surface that the model was trained on","review":null,"note":null},"note":"","transcription":null}}','undone');
CREATE INDEX images_by_place ON images (location, page);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id);
COMMIT;
PRAGMA user_version=1;
