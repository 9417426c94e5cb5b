"""`triage verify`: tests of the tests."""
