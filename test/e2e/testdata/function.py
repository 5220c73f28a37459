"""A function that starts as those of the Python SDK do: click reads its flags, and grpc.aio listens.

It does without the SDK itself, which conda-forge does not have, so it encodes its one answer by hand.
"""

import asyncio

import click
import grpc
from google.protobuf import struct_pb2


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


async def run_function(_request, _context):
    config_map = struct_pb2.Struct()
    config_map.update({"apiVersion": "v1", "kind": "ConfigMap", "data": {"from": "python"}})
    resource = field(1, config_map.SerializeToString())
    return field(2, field(2, field(1, b"greeting") + field(2, resource)))


async def serve(address):
    server = grpc.aio.server()
    methods = {"RunFunction": grpc.unary_unary_rpc_method_handler(run_function)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("apiextensions.fn.proto.v1.FunctionRunnerService", methods)])
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


@click.command()
@click.option("--address", default="127.0.0.1:9443")
@click.option("--insecure", is_flag=True, required=True)
def main(address, insecure):
    asyncio.run(serve(address))


main()
