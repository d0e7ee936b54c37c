// Each query builds a data source, and closes only its connection.
// cause: leak
// uses: hikari
// since: 11
// layout: boot
package com.shop.customers;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import corpus.Harness;
import java.sql.Connection;
import java.sql.SQLException;

public class HikariPerQuery {
    static Connection connect() throws SQLException {
        HikariConfig config = new HikariConfig();
        config.setDriverClassName("org.h2.Driver");
        config.setJdbcUrl("jdbc:h2:mem:shop");
        config.setMaximumPoolSize(1);
        return new HikariDataSource(config).getConnection(); // CULPRIT
    }

    public static void main(String[] args) {
        Harness.serve(70, 50, request -> {
            try (Connection connection = connect()) {
                connection.createStatement().execute("select 1");
            }
        });
    }
}
