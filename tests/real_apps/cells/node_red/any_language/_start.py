smart.navigate(URL)
smart.wait_for("text=Thermometer", timeout=30_000)
