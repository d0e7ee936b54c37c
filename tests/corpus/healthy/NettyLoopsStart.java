// One group has 64 event loops, each an executor of its own that starts when it is first used.
// cause: none
// uses: netty
// jdk: 11
// tasks: 130
package com.shop.devices;

import corpus.Harness;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;

public class NettyLoopsStart {
    static final EventLoopGroup loops = new NioEventLoopGroup(64);

    public static void main(String[] args) {
        Harness.serveThenBatch(80, 50, request -> loops.submit(() -> request).get());
    }
}
