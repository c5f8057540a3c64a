smart.navigate(URL)
smart.wait_for("text=Thermometer", timeout=30_000)


def deploy():
    assert "Successfully deployed" in smart.click("role=link[name='Deploy']")["changes"]
