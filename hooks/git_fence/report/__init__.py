"""A verdict, put into words for a person, a program or a CI service."""
