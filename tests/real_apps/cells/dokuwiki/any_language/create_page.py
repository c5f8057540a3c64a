smart.navigate(URL + "?id=projects:lighthouse&do=edit")
smart.fill("#wiki__text", "====== Lighthouse ======\n\n  * Survey\n  * Design\n  * Build\n")
smart.click("#edbtn__save")
