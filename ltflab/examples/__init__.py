"""The example studies and the files that they name. The first line of each study says what it is."""
