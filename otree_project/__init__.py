"""An oTree project with the apps `intro`, `market` and `payment`."""
