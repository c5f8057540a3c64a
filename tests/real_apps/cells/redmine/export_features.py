issues_where("Tracker", "tracker_id", "Feature")
smart.click("role=link[name='CSV']")
smart.click("role=button[name='Export']")
