"""The tests of tables of counts."""
