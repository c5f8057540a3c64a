smart.navigate(URL)
smart.wait_for("text=All sales", timeout=60_000)
