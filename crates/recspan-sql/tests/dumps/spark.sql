CREATE TABLE spark_catalog.default.orders (
  id BIGINT COMMENT 'it\'s',
  code VARCHAR(8) COLLATE UTF8_BINARY,
  total DECIMAL(10,2) DEFAULT 0,
  at TIMESTAMP,
  local TIMESTAMP_NTZ,
  `Full Name` STRING COLLATE UTF8_BINARY,
  parts ARRAY<STRUCT<a: INT, b: MAP<STRING COLLATE UTF8_BINARY, INT>>>,
  day DATE)
USING parquet
PARTITIONED BY (day)
COMMENT 'x'
TBLPROPERTIES (
  'a' = 'b');
CREATE TABLE spark_catalog.default.feed (
  id INT,
  day DATE,
  shop STRING COLLATE UTF8_BINARY)
USING csv
OPTIONS (
  'dateFormat' = 'dd.MM.yyyy',
  'header' = 'true',
  'sep' = ';')
PARTITIONED BY (shop);
