"""`triage serve`: the marking pages for a whole term, with sign-in and students' pages."""
