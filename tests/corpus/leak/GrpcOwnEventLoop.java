// Each call shuts its channel down, but gRPC does not stop an event loop group that it was given.
// cause: leak
// uses: grpc
// jdk: 11
package com.shop.inventory;

import corpus.Harness;
import corpus.Loopback;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;

public class GrpcOwnEventLoop {
    static void checkPeer(int port) {
        EventLoopGroup loop = new NioEventLoopGroup(1); // CULPRIT
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(Loopback.HOST, port))
                .eventLoopGroup(loop).channelType(NioSocketChannel.class).usePlaintext().build();
        channel.getState(true);
        Harness.sleep(100);
        channel.shutdownNow();
    }

    public static void main(String[] args) throws IOException {
        int port = Loopback.silentPort();
        Harness.serve(80, 50, request -> checkPeer(port));
    }
}
