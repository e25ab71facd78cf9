"""Pushes events to a runvow server, with nothing but code generated from runvow.proto.

    protoc -I proto --python_out=. --grpc_python_out=. \\
        --plugin=protoc-gen-grpc_python="$(command -v grpc_python_plugin)" proto/runvow.proto
    runvow serve --listen unix:/tmp/runvow.sock --spec properties/openclose.qea &
    PYTHONPATH=. python3 examples/push_events.py unix:/tmp/runvow.sock
    runvow report --server unix:/tmp/runvow.sock
"""

import os
import queue
import sys
import uuid
from collections.abc import Iterator

import grpc
import runvow_pb2 as pb
import runvow_pb2_grpc

OPEN, WRITE, CLOSE = range(3)


def batches() -> Iterator[pb.Batch]:
    """Files 1 and 2 are opened and closed, and then file 1 is written to."""
    sites = [
        pb.Site(name=name, arity=1, location=pb.Location(file=b"app.py", line=line))
        for name, line in ((b"open", 10), (b"write", 11), (b"close", 12))
    ]
    yield pb.Batch(new_sites=sites, events=pb.Events(sites=[OPEN, OPEN, WRITE], values=[1, 2, 1]))
    yield pb.Batch(events=pb.Events(sites=[CLOSE, CLOSE, WRITE], values=[1, 2, 1]))
    yield pb.Batch(end=pb.END_EXIT)


def push(address: str, token: str) -> int:
    """Returns the number of batches, once the server has acknowledged them all."""
    requests: queue.SimpleQueue[pb.IngestRequest | None] = queue.SimpleQueue()
    hello = pb.Hello(version=1, stream_id=uuid.uuid4().bytes, stream=pb.Stream(name=b"python"))
    requests.put(pb.IngestRequest(hello=hello))
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        answers = runvow_pb2_grpc.RunvowStub(channel).Ingest(
            iter(requests.get, None), metadata=[("authorization", f"Bearer {token}")]
        )
        answer = next(answers)
        for sequence, batch in enumerate(batches(), start=1):
            while sequence > answer.acknowledged + answer.credits:
                answer = next(answers)
            batch.sequence = sequence
            requests.put(pb.IngestRequest(batch=batch))
        while answer.acknowledged < sequence:
            answer = next(answers)
        requests.put(None)
    return sequence


if __name__ == "__main__":
    print(push(sys.argv[1], os.environ.get("RUNVOW_TOKEN", "")), "batches acknowledged")
