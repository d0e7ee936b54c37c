// Each probe builds an event loop group, closes its channel, and leaves the group running.
// cause: leak
// uses: netty
// layout: fat
package com.shop.devices;

import corpus.Harness;
import corpus.Loopback;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;

public class NettyGroupPerCall {
    static void probe(int port) throws InterruptedException {
        EventLoopGroup group = new NioEventLoopGroup(2); // CULPRIT
        Bootstrap client = new Bootstrap().group(group).channel(NioSocketChannel.class);
        client.handler(new ChannelInboundHandlerAdapter());
        client.connect(Loopback.HOST, port).sync().channel().close().sync();
    }

    public static void main(String[] args) throws IOException {
        int port = Loopback.silentPort();
        Harness.serve(80, 50, request -> probe(port));
    }
}
