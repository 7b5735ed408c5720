import asyncio
from types import SimpleNamespace

import grpc

from botfray import wire
from botfray.remote.address import GatewayAddress
from botfray.remote.session import Destination, Session
from botfray.v1 import bot_pb2


async def hear_an_end_on_a_stream_that_stays_open():
    async def play(_requests, context):
        await context.write(bot_pb2.PlayResponse(end=bot_pb2.End()).SerializeToString())
        await asyncio.Event().wait()

    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler(wire.SERVICE, methods)])
    address = GatewayAddress("127.0.0.1", server.add_insecure_port("127.0.0.1:0"), has_tls=False)
    bot = SimpleNamespace(wants_descriptions=False, answers=asyncio.Queue(), outbox=asyncio.Queue())
    session = Session(Destination(address, "token", 1, None, lambda: address), bot, None)
    await server.start()
    try:
        await asyncio.wait_for(session.run(), 30)
    finally:
        await server.stop(None)
    return session.end


def test_session_ends_with_its_match_though_a_proxy_holds_the_stream_open():
    assert asyncio.run(hear_an_end_on_a_stream_that_stays_open()) is not None
