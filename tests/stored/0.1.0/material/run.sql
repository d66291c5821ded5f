BEGIN TRANSACTION;
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "about" VALUES('settings','{"analysis":"material","options":{"pixels_per_mm":12.0},"method":null,"model":null}');
INSERT INTO "about" VALUES('model','material-default@43821f9ea6');
INSERT INTO "about" VALUES('references','{}');
INSERT INTO "about" VALUES('versions','0.1.0');
INSERT INTO "about" VALUES('started','2027-01-02T13:26:24+00:00');
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES(1,0,'paper',0.9998,1893,165,713,811,'');
INSERT INTO "findings" VALUES(1,1,'papyrus',0.7031,76,116,756,889,'');
INSERT INTO "findings" VALUES(1,2,'parchment',0.9525,988,141,745,797,'');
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
INSERT INTO "pages" VALUES(1,'/scans/synthetic-plate.jpg',1,'941316:1798895293663385346',1145722282,'ok',3,0,'','','{"source":"synthetic-plate.jpg","location":"/scans/synthetic-plate.jpg","page":1,"record":{},"fingerprint":"941316:1798895293663385346","alto":null,"bands":[],"service":null,"service_version":null,"canvas":null,"error":null}','{"source":"synthetic-plate.jpg","page":1,"width":2700,"height":1400,"status":"ok","error":null,"warnings":[],"analysis":"material","model":"material-default@43821f9ea6","record":{},"findings":[{"label":"paper","score":0.9998,"box":[1893,165,713,811],"evidence":{"ranking":[{"label":"paper","score":0.9998},{"label":"parchment","score":0.0001},{"label":"palm_leaf","score":0.0001},{"label":"papyrus","score":0.0}],"samples":[{"box":[1954,202,336,336],"label":"paper","score":0.9874},{"box":[2241,226,336,336],"label":"paper","score":0.9702},{"box":[1954,610,336,336],"label":"paper","score":0.996},{"box":[2241,586,336,336],"label":"paper","score":0.8759},{"box":[1946,398,336,336],"label":"paper","score":0.9913},{"box":[1954,348,168,168],"label":"paper","score":0.5866},{"box":[2409,289,168,168],"label":"paper","score":0.8391},{"box":[1955,652,168,168],"label":"paper","score":0.9853},{"box":[2409,720,168,168],"label":"paper","score":0.8171},{"box":[1981,566,168,168],"label":"paper","score":0.9851}],"size_mm":[59.416666666666664,67.58333333333333],"fibre_degrees":null},"outline":[[1896,168],[1893,230],[1898,276],[1898,366],[1904,396],[1904,550],[1896,645],[1893,971],[1912,976],[2601,971],[2606,954],[2603,173],[2590,168],[2392,173],[2064,170],[2004,165]],"reason":null,"review":null,"note":null},{"label":"papyrus","score":0.7031,"box":[76,116,756,889],"evidence":{"ranking":[{"label":"papyrus","score":0.7031},{"label":"palm_leaf","score":0.2917},{"label":"paper","score":0.0049},{"label":"parchment","score":0.0003}],"samples":[{"box":[425,560,336,336],"label":"papyrus","score":0.9546},{"box":[158,180,336,336],"label":"papyrus","score":0.6224},{"box":[408,224,336,336],"label":"papyrus","score":0.8083},{"box":[149,552,336,336],"label":"papyrus","score":0.7628},{"box":[132,388,336,336],"label":"papyrus","score":0.9713},{"box":[436,677,168,168],"label":"palm_leaf","score":0.9102},{"box":[198,206,168,168],"label":"palm_leaf","score":0.6909},{"box":[555,275,168,168],"label":"palm_leaf","score":0.9158},{"box":[216,611,168,168],"label":"palm_leaf","score":0.6921},{"box":[159,404,168,168],"label":"palm_leaf","score":0.9394}],"size_mm":[63.0,74.08333333333333],"fibre_degrees":0.0},"outline":[[702,119],[645,119],[637,130],[626,132],[623,181],[602,195],[585,197],[580,205],[547,208],[542,224],[499,224],[493,216],[477,214],[450,186],[450,165],[445,159],[420,157],[398,143],[355,146],[347,157],[325,157],[320,151],[233,162],[225,170],[225,176],[220,181],[209,181],[201,195],[168,195],[152,181],[149,170],[125,165],[103,173],[98,186],[87,186],[76,195],[76,227],[84,273],[90,273],[100,284],[98,314],[90,322],[109,338],[109,346],[133,365],[133,379],[125,384],[130,398],[130,422],[117,433],[122,444],[122,463],[114,476],[114,485],[106,490],[117,506],[122,542],[117,544],[117,558],[103,577],[100,598],[90,607],[84,626],[76,634],[87,645],[90,674],[100,682],[103,704],[98,710],[98,748],[106,761],[109,777],[130,791],[130,804],[146,823],[141,894],[193,932],[206,932],[211,943],[220,948],[220,956],[236,964],[249,983],[263,983],[274,978],[304,981],[320,964],[320,897],[325,891],[336,891],[342,875],[377,869],[407,869],[417,880],[423,894],[445,888],[455,875],[469,875],[491,886],[501,897],[518,899],[542,913],[569,918],[585,926],[594,937],[602,937],[613,945],[618,956],[629,964],[631,978],[640,978],[653,991],[661,991],[664,1002],[675,1005],[691,1002],[694,978],[707,970],[734,970],[751,978],[767,975],[789,954],[791,926],[832,894],[832,869],[821,861],[813,842],[805,837],[805,821],[791,799],[791,788],[797,783],[791,775],[791,734],[786,729],[786,710],[772,707],[764,699],[748,620],[751,590],[762,582],[762,563],[767,558],[764,509],[759,504],[756,490],[762,395],[753,387],[753,373],[734,360],[726,319],[734,308],[732,260],[737,254],[751,252],[762,241],[748,222],[753,186],[759,181],[753,176],[737,176],[724,165],[721,157],[710,151]],"reason":null,"review":null,"note":null},{"label":"parchment","score":0.9525,"box":[988,141,745,797],"evidence":{"ranking":[{"label":"parchment","score":0.9525},{"label":"paper","score":0.0457},{"label":"palm_leaf","score":0.0016},{"label":"papyrus","score":0.0001}],"samples":[{"box":[1076,191,336,336],"label":"paper","score":0.5403},{"box":[1076,559,336,336],"label":"parchment","score":0.9933},{"box":[1337,544,336,336],"label":"parchment","score":0.9285},{"box":[1345,221,336,336],"label":"parchment","score":0.995},{"box":[1038,367,336,336],"label":"paper","score":0.8999},{"box":[1086,209,168,168],"label":"parchment","score":0.487},{"box":[1083,620,168,168],"label":"parchment","score":0.8115},{"box":[1411,551,168,168],"label":"parchment","score":0.664},{"box":[1513,278,168,168],"label":"parchment","score":0.732},{"box":[1124,414,168,168],"label":"paper","score":0.5602}],"size_mm":[62.083333333333336,66.41666666666667],"fibre_degrees":null},"outline":[[1086,168],[1077,176],[1069,198],[1069,225],[1053,244],[1039,271],[1026,282],[1034,352],[1026,366],[1023,385],[1002,412],[996,458],[999,510],[991,545],[993,572],[988,602],[1007,643],[1012,670],[1037,694],[1048,721],[1048,737],[1042,746],[1048,816],[1039,840],[1053,857],[1053,862],[1075,878],[1137,900],[1151,919],[1156,919],[1167,930],[1186,935],[1248,930],[1256,935],[1294,938],[1327,930],[1351,916],[1384,914],[1402,916],[1419,927],[1446,935],[1495,938],[1505,933],[1524,933],[1546,916],[1570,908],[1581,897],[1598,897],[1603,884],[1614,876],[1622,876],[1630,865],[1665,794],[1668,767],[1676,751],[1676,735],[1682,724],[1682,686],[1687,680],[1690,653],[1709,632],[1698,575],[1733,507],[1733,499],[1722,483],[1722,436],[1706,393],[1706,342],[1687,304],[1687,290],[1663,244],[1641,225],[1589,222],[1581,217],[1568,217],[1562,195],[1549,184],[1530,184],[1500,163],[1486,174],[1470,179],[1446,179],[1397,155],[1346,141],[1332,141],[1319,149],[1281,160],[1259,160],[1245,174],[1232,174],[1218,163],[1202,160],[1191,152],[1180,152],[1172,146],[1140,157],[1113,160],[1102,168]],"reason":null,"review":null,"note":null}]}');
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE INDEX findings_by_score ON findings (score);
COMMIT;
PRAGMA user_version=1;
