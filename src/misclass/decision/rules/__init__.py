"""Hard rules, such as ``approve if age < 18``. A rule is parsed and walked, never run as code."""
