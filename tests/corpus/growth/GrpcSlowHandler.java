// A gRPC server runs calls on its default executor, a cached pool. The handler waits for a dead database.
// cause: pool-growth
// uses: grpc
// since: 11
// layout: jar
package com.shop.inventory;

import corpus.Harness;
import corpus.Loopback;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;

public class GrpcSlowHandler {
    static class Raw implements MethodDescriptor.Marshaller<byte[]> {
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        public byte[] parse(InputStream stream) {
            return new byte[0];
        }
    }

    static final MethodDescriptor<byte[], byte[]> COUNT = MethodDescriptor.newBuilder(new Raw(), new Raw())
            .setType(MethodDescriptor.MethodType.UNARY).setFullMethodName("Stock/Count").build();
    static final Semaphore database = new Semaphore(0);
    static final Semaphore arrived = new Semaphore(0);

    static void count(byte[] item, StreamObserver<byte[]> reply) {
        arrived.release();
        database.acquireUninterruptibly(); // CULPRIT
        reply.onNext(item);
        reply.onCompleted();
    }

    public static void main(String[] args) throws IOException {
        ServerServiceDefinition stock = ServerServiceDefinition.builder("Stock")
                .addMethod(COUNT, ServerCalls.asyncUnaryCall(GrpcSlowHandler::count)).build();
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(Loopback.HOST, 0)).addService(stock).build().start(); // NAMED
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(Loopback.HOST, server.getPort()))
                .usePlaintext().build();
        Harness.serve(110, 40, request -> {
            ClientCalls.futureUnaryCall(channel.newCall(COUNT, CallOptions.DEFAULT), new byte[0]);
            arrived.acquire(); // On a busy machine the run could otherwise end before the calls arrive.
        });
    }
}
