import json


def report(rows):
    return json.dumps({'first': int(rows[0] * 10), 'peak': max(row.max() for row in rows) * 100})
