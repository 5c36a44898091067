"""What participants see: plain forms that need no script, cookie or local storage."""
