"""Generated stubs that servers use among themselves. They may change in any release."""
