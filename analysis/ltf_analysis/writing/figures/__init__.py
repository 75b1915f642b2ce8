"""The figures, drawn for print: 7.2 inches wide, and told apart by shape and shade as well as colour."""
