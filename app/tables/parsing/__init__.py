"""The parsers, which run only in the bounded subprocess."""
