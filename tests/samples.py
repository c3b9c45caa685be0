"""Model-written segments that tests share."""

FRAMES = [
    ("Open the {}.", "Öffnen Sie das {}."),
    ("The {} shows your tasks.", "Das {} zeigt Ihre Aufgaben."),
    ("Each team gets a {} of its own.", "Jedes Team erhält ein eigenes {}."),
    ("Why is my {} empty?", "Warum ist mein {} leer?"),
    ("A {} can be shared with guests.", "Ein {} lässt sich mit Gästen teilen."),
    ("Print this {} once a week.", "Drucken Sie dieses {} einmal pro Woche."),
    ("We moved the old {} yesterday.", "Wir haben das alte {} gestern verschoben."),
    ("No {} was found.", "Es wurde kein {} gefunden."),
    ("Rename your {} here.", "Benennen Sie Ihr {} hier um."),
    ("Admins may lock any {} at will.", "Admins dürfen jedes {} nach Belieben sperren."),
]


def triplets(term="dashboard", wrong="Armaturenbrett", right="Dashboard"):
    return [(source.format(term), target.format(wrong), target.format(right)) for source, target in FRAMES]


DASHBOARD = triplets()
LESSONS, NEXT = DASHBOARD[:3], DASHBOARD[-1]
