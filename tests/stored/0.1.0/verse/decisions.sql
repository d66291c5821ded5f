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
INSERT INTO "images" VALUES(1,'/scans/synthetic-newspaper.png',1,1400,1700,'1758245:1798895291615385400','4cd989144a09fcf3e28080e443cbcda7');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
INSERT INTO "steps" VALUES(1,1,'2027-01-02T13:26:23+00:00','box adjusted',0,'{"de5666036f1be":{"verdict":"kept","label":"verse","box":[80,180,320,290],"seen":{"label":"verse","score":0.9961,"box":[86,189,308,278],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(2,1,'2027-01-02T13:26:23+00:00','note',0,'{"de5666036f1be":{"verdict":"kept","label":"verse","box":[80,180,320,290],"seen":{"label":"verse","score":0.9961,"box":[86,189,308,278],"evidence":{"lines":12,"stanzas":3,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null},"outline":null,"reason":null,"review":null,"note":null},"note":"Ode à la mer","transcription":null}}','done');
INSERT INTO "steps" VALUES(3,1,'2027-01-02T13:26:23+00:00','rejected',0,'{"d88041458ee8e":{"verdict":"rejected","label":"verse","box":[972,693,332,182],"seen":{"label":"verse","score":0.9906,"box":[972,693,332,182],"evidence":{"lines":8,"stanzas":2,"continues_in":null,"continued_from":null,"text":null,"heading":null,"signature":null,"snippets":null},"outline":null,"reason":null,"review":null,"note":null},"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(4,1,'2027-01-02T13:26:23+00:00','box drawn',0,'{"d86a38ebe5bb6":{"verdict":"kept","label":"verse","box":[500,400,300,200],"seen":null,"note":"","transcription":null}}','done');
INSERT INTO "steps" VALUES(5,1,'2027-01-02T13:26:23+00:00','page fully checked',1,'{}','done');
CREATE INDEX images_by_place ON images (location, page);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id);
COMMIT;
PRAGMA user_version=1;
