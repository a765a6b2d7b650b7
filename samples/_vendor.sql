CREATE TABLE invoices (
  invoice integer PRIMARY KEY,
  supplier varchar(40) NOT NULL,
  item text,
  quantity smallint CHECK (quantity > 20),
  price numeric(6, 2)
);
