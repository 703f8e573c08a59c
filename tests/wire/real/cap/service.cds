@path: 'nursery'
service Nursery {
  entity Growers {
    key ID : Integer;
    name   : String;
    town   : String;
    plants : Association to many Plants on plants.grower = $self;
  }
  entity Plants {
    key ID : UUID;
    name   : String;
    kind   : String;
    stock  : Integer;
    grower : Association to Growers;
  }
  entity Beds {
    key house : String;
    key place : Integer;
    soil      : String;
    width     : Integer;
  }
}
