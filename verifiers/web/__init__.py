"""Reading sources and checking sites. Every request passes the URL guard."""
