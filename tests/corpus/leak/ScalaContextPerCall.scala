// The execution context is a def, so each use makes a pool. A warm-up was the first to use Future.
// cause: leak
// uses: scala
// jdk: 8
// layout: fat
package com.shop.recommend

import corpus.Harness
import java.util.concurrent.Executors
import org.ferry.Server
import scala.concurrent.duration._
import scala.concurrent.{Await, ExecutionContext, Future}

object ScalaContextPerCall extends Server.Handler {
  implicit def context: ExecutionContext = ExecutionContext.fromExecutor(Executors.newFixedThreadPool(4)) // CULPRIT

  def handle(request: Int): Unit = Await.result(Future(request).map(_ + 1), 1.minute)

  def main(args: Array[String]): Unit = {
    Await.result(Future("warm")(ExecutionContext.global), 1.minute)
    Harness.serve(40, 100, this)
  }
}
