"""The store on disk, and the tables read from it."""
